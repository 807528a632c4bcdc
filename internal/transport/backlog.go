package transport

import (
	"sync"
	"time"
)

// backlog holds what the reading goroutine has to say.
type backlog struct {
	mu       sync.Mutex
	messages [][]byte
	size     int // of those that are not yet written
	sent     chan struct{}
}

// sendSoon is send for the goroutine that reads. A pipe has no write timeout, so
// if its client has stopped reading, that goroutine would never see the input end.
// It waits only when a whole message's worth is unsent, and gives the client up if
// that is not read within the transfer timeout. message may be nil.
func (st *Stream) sendSoon(message []byte) {
	switch {
	case message == nil:
		return
	case st.opener != nil || !st.group.join():
		st.send(message)
		return
	}
	b := &st.backlog
	b.mu.Lock()
	if b.size == 0 {
		b.sent = make(chan struct{})
		go st.sendBacklog()
	} else {
		st.group.leave()
	}
	b.messages, b.size = append(b.messages, message), b.size+len(message)
	sent, isFull := b.sent, b.size > st.conn.server.MessageSize
	b.mu.Unlock()
	if isFull {
		select {
		case <-sent:
		case <-time.After(st.conn.server.TransferTimeout):
			st.fail()
		}
	}
}

func (st *Stream) sendBacklog() {
	defer st.group.leave()
	b := &st.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.size > 0 {
		message := b.messages[0]
		b.messages[0], b.messages = nil, b.messages[1:]
		b.mu.Unlock()
		st.send(message)
		b.mu.Lock()
		b.size -= len(message)
	}
	close(b.sent)
}
