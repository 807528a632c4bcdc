// The test runs each script with the server, as JSON, then the user's prompt, then any flags of that script.
const server = JSON.parse(process.argv[2]);

export const [command, ...args] = server.command ?? [];
export const url = server.url;
export const headers = { Authorization: `Bearer ${server.key}` };
export const prompt = process.argv[3];
export const model = "gpt-5.1";
export const maxTurns = 100;
