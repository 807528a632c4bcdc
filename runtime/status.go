package runtime

import (
	"reflect"
	"slices"
	"strings"
)

// statusCodes holds the codes that gRPC and connect share, by their numbers. The message of a
// public one is about the request. The others' often hold addresses, so only their names are shown.
var statusCodes = [...]struct {
	name   string
	public bool
}{
	{"OK", false}, {"Canceled", false}, {"Unknown", false}, {"InvalidArgument", true}, {"DeadlineExceeded", false},
	{"NotFound", true}, {"AlreadyExists", true}, {"PermissionDenied", false}, {"ResourceExhausted", false},
	{"FailedPrecondition", true}, {"Aborted", true}, {"OutOfRange", true}, {"Unimplemented", false},
	{"Internal", false}, {"Unavailable", false}, {"DataLoss", false}, {"Unauthenticated", false},
}

const statusNotFound = 5

// maxStatusMessage is how many bytes of a message the model reads. A service may quote the whole request.
const maxStatusMessage = 2000

// status is the code and message of an error from gRPC or connect.
type status struct {
	code    uint64
	message string
}

// statusOf returns the status that err itself holds, not one that it wraps. It calls
// the methods by name, since their types belong to modules that a server may not link.
func statusOf(err error) (s status, ok bool) {
	holder := reflect.ValueOf(err)
	if grpc := resultOf(holder.MethodByName("GRPCStatus")); grpc.IsValid() {
		holder = grpc
	} else if !strings.HasSuffix(holder.Type().String(), "connect.Error") {
		return s, false
	}
	code, message := resultOf(holder.MethodByName("Code")), resultOf(holder.MethodByName("Message"))
	if !code.CanUint() || message.Kind() != reflect.String || code.Uint() == 0 || code.Uint() >= uint64(len(statusCodes)) {
		return s, false
	}
	return status{code.Uint(), message.String()}, true
}

// resultOf calls a method that takes nothing and returns one value. For anything else it returns the zero Value.
func resultOf(method reflect.Value) reflect.Value {
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 {
		return reflect.Value{}
	}
	return method.Call(nil)[0]
}

// publicText returns what the model may read of the status, and whether that is less than all.
func (s status) publicText() (text string, withheld bool) {
	code := statusCodes[s.code]
	if !code.public || s.message == "" {
		return code.name, !code.public
	}
	if len(s.message) > maxStatusMessage {
		return code.name + ": " + strings.ToValidUTF8(s.message[:maxStatusMessage], "") + "… (cut short)", false
	}
	return code.name + ": " + s.message, false
}

// isNotFoundStatus reports whether err, or an error that it wraps, has the status NotFound.
func isNotFoundStatus(err error) bool {
	if s, ok := statusOf(err); ok {
		return s.code == statusNotFound
	}
	return slices.ContainsFunc(causes(err), isNotFoundStatus)
}
