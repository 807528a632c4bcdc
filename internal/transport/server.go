// Package transport carries MCP messages between clients and a [Handler].
//
// Whatever the transport, it checks access, reads each message's envelope, gives
// each caller a fair share of the server, and keeps track of the requests in
// flight so that it can cancel and drain them. It does not know what a request
// means. The runtime's handler calls functions, and that of mcpgen dev passes
// requests on to another process.
package transport

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net/netip"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// Stateless is the first protocol revision without a handshake or sessions.
// Revisions are dates, so they compare as strings.
const Stateless = "2026-07-28"

// Config holds the limits, all positive, and the rules of access.
type Config struct {
	MessageSize, DecodedSize, InFlightSize int
	Depth, Requests, Sessions              int
	CallerRequests                         int // 0 leaves it to package share

	HeaderTimeout, TransferTimeout, IdleTimeout   time.Duration
	SessionTimeout, DrainTimeout, RecheckInterval time.Duration

	AllowedHosts   []string
	AllowedOrigins []string // in lower case
	Anonymous      bool
	Verify         VerifyFunc // nil if no tokens are checked
	Resources      []Resource // the main one first; nil without OAuth
	FirstScopes    []string   // for a client to ask for when it signs in
	TrustedProxies []netip.Prefix
	FixedAccess    bool // the user cannot change these rules, so a refusal does not say how to

	Logger *slog.Logger
}

// DefaultConfig returns the limits that the manual states, and allows only local clients.
func DefaultConfig() Config {
	return Config{
		MessageSize:     16 << 20,
		DecodedSize:     64 << 20,
		InFlightSize:    256 << 20,
		Depth:           100,
		Requests:        1024,
		Sessions:        4096,
		HeaderTimeout:   10 * time.Second,
		TransferTimeout: 30 * time.Second,
		IdleTimeout:     2 * time.Minute,
		SessionTimeout:  30 * time.Minute,
		DrainTimeout:    10 * time.Second,
		RecheckInterval: 30 * time.Second,
		Logger:          slog.Default(),
	}
}

// Handler answers the messages that a [Server] has accepted.
type Handler interface {
	// Open returns the receiver of one connection's messages.
	Open(conn *Conn) Receiver
	// NeedsSessions is asked whenever an older client shakes hands over HTTP.
	NeedsSessions() bool
	// Refused is told of each request that the server turned away. The message is
	// empty if it was not read.
	Refused(ctx context.Context, from Sender, m *wire.Message, why *Refusal)
}

// Receiver is a handler's side of one connection. On a stream, Serve and Receive
// are called in the order of the messages, and reading waits for them to return.
type Receiver interface {
	// Serve begins to answer a request, which must get a Reply or a Fail.
	Serve(r *Request)
	// Receive takes a notification, or the answer to a request of the server's.
	Receive(from Sender, m *wire.Message)
	// Close is called once, when the connection has ended.
	Close()
}

// Server holds what all connections share. It is the handler of Streamable HTTP.
type Server struct {
	Config
	handler Handler

	slots, memory *share.Pool
	// A caller's first few streams are limited only by their number, like connections,
	// so that thousands of clients can listen. Any more count against the memory too.
	firstStreams, moreStreams *share.Pool
	// arriving is the memory of POSTs whose bodies are still to come. It is apart from
	// the rest, so that a caller whose share is full can still cancel and answer.
	arriving *share.Pool
	// overhead is the memory of the goroutines and buffers of a request. As measured,
	// a stream takes twice as much, and an idle session a quarter.
	overhead int
	// For replies that do not fit in memory; see overflow.go.
	disk  *share.Pool
	turns chan struct{}

	mu       sync.Mutex
	inFlight map[requestKey]*Request

	slow     slowWatch
	sessions sessions
	groups   sync.Map // *http.Server to *group
}

// NewServer returns a server that passes messages to handler.
func NewServer(handler Handler, config Config) *Server {
	// The garbage collector lets the heap grow to twice what is in use. The rest
	// of that half is for requests that are arriving, and holds that go past the limit.
	memory := config.InFlightSize / 16 * 7
	overhead := max(1, min(32<<10, config.InFlightSize/8192)) // a small budget is not spent on this alone
	// Streams and sessions leave memory for calls.
	moreStreams := min(config.Sessions, max(1, config.InFlightSize/16*3/(2*overhead)))
	return &Server{
		Config:       config,
		handler:      handler,
		slots:        share.NewCappedPool(config.Requests, config.CallerRequests),
		firstStreams: share.NewCappedPool(config.Sessions, fewStreams),
		moreStreams:  share.NewPool(moreStreams),
		memory:       share.NewPool(memory),
		arriving:     share.NewPool(max(config.InFlightSize/16, 16<<20)),
		overhead:     overhead,
		disk:         share.NewPool(min(config.InFlightSize, math.MaxInt/diskPerMemory) * diskPerMemory),
		turns:        make(chan struct{}, overflowTurns),
		inFlight:     map[requestKey]*Request{},
		sessions:     sessions{slots: share.NewPool(config.Sessions), timeout: config.SessionTimeout, open: map[string]*session{}},
	}
}

const fewStreams = 4

// takeStream counts an open stream in slot, if its caller may have one more. It
// returns the memory to charge for it.
func (s *Server) takeStream(slot *share.Hold, account string) (bytes int, ok bool) {
	*slot = s.firstStreams.Hold(account)
	if slot.Take(1) {
		return 0, true
	}
	*slot = s.moreStreams.Hold(account)
	return 2 * s.overhead, s.firstStreams.Used()+s.moreStreams.Used() < s.Sessions && slot.Take(1)
}

// Memory returns the pool of bytes from which requests take theirs.
func (s *Server) Memory() *share.Pool { return s.memory }

// Usage is how much of each limit is taken.
type Usage struct{ Requests, Streams, Sessions, Memory int }

// Usage returns what all callers hold together.
func (s *Server) Usage() Usage {
	return Usage{s.slots.Used(), s.firstStreams.Used() + s.moreStreams.Used(), s.sessions.slots.Used(), s.memory.Used()}
}

// ErrShutdown is the cause with which a call's context ends when the server
// can wait for it no longer.
var ErrShutdown = errors.New("the server is shutting down")
