package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// Until it proves larger, a message of unknown size gets room for usualMessage
// and, once it has to pay, pays for mediumMessage.
const (
	usualMessage  = 2<<10 - 1
	mediumMessage = 256 << 10
)

// readBody returns the body of a POST and its packet, or refuses it.
func (v *Visit) readBody() (body []byte, p wire.Packet, ok bool) {
	d, r := v.door, v.request
	if media, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";"); !strings.EqualFold(strings.TrimSpace(media), "application/json") {
		v.Refuse(http.StatusUnsupportedMediaType, "the Content-Type must be application/json")
		return nil, p, false
	}
	err := errOverLimit
	if r.ContentLength <= int64(d.MessageSize) {
		body, err = d.readAll(r.Body, int(r.ContentLength), &v.paid)
	}
	switch {
	case errors.Is(err, errOverLimit):
		v.fail(http.StatusRequestEntityTooLarge, nil, d.errTooLarge())
	case errors.Is(err, errBusy):
		v.fail(http.StatusTooManyRequests, nil, errBusy)
	case errors.Is(err, os.ErrDeadlineExceeded):
		v.Refuse(http.StatusRequestTimeout, "the body did not arrive within "+d.TransferTimeout.String())
	case err != nil:
		v.Refuse(http.StatusBadRequest, "the body could not be read")
	}
	if err != nil {
		return nil, p, false
	}
	_ = v.control.SetReadDeadline(time.Time{})

	body = wire.Trim(body)
	p = d.parse(body)
	for i := range p.Messages {
		if m := &p.Messages[i]; m.Err != nil {
			v.fail(http.StatusBadRequest, m, m.Err)
			return nil, p, false
		}
	}
	return body, p, true
}

// PassBody reads the body of a POST, or refuses it, and hands it to pass, which
// reports whether a link will return it from Read.
func (v *Visit) PassBody(pass func(Frame) bool) {
	if _, p, ok := v.readBody(); ok && pass(v.frame(p, v.paid)) {
		v.paid = load{}
	}
}

// ReadFrame reads all of r as one packet from the client that opened a stream,
// whose token is checked again if the packet has a request.
func (v *Visit) ReadFrame(r io.Reader) (Frame, error) {
	d := v.door
	paid := load{account: v.sender.Account()}
	data, err := d.readAll(r, -1, &paid)
	if err != nil {
		d.budget.give(paid)
		refusal := errBusy
		if errors.Is(err, errOverLimit) {
			refusal = d.errTooLarge()
		} else if !errors.Is(err, errBusy) {
			return Frame{}, err
		}
		var skim wire.Skimmer
		skim.Scan(data)
		_, err = io.Copy(&skim, r)
		return v.frame(skim.Refuse(refusal), load{}), err
	}
	frame := v.frame(d.parse(wire.Trim(data)), paid)
	if frame.Batch || frame.Messages[0].IsCall() {
		if token, refusal := v.recheck(); refusal != nil {
			frame.refusal = refusal
		} else {
			frame.extra.TokenInfo = token
		}
	}
	return frame, nil
}

func (v *Visit) frame(p wire.Packet, paid load) Frame {
	return Frame{
		Packet: p, paid: paid, address: v.sender.Address,
		extra:  &mcp.RequestExtra{Header: v.sender.Header, TokenInfo: v.sender.Token},
		values: context.WithoutCancel(v.request.Context()),
	}
}

var errOverLimit = errors.New("over the size limit")

// readAll reads a message of the given size, or of any size if that is
// negative, and adds its cost to paid.
//
// Announcing a large message is free. Once it begins to arrive it pays in full,
// or waits its turn unread: messages that each paid for a part would keep one
// another from finishing.
func (d *Door) readAll(r io.Reader, size int, paid *load) ([]byte, error) {
	known, first := size >= 0, smallMessage
	if !known {
		size, first = d.MessageSize, usualMessage
	}
	data := make([]byte, 0, min(size, first)+1) // the extra byte finds the end
	for {
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch {
		case len(data) > size:
			return data, errOverLimit
		case err == io.EOF:
			d.budget.refund(paid, d.budget.cost(len(data)))
			return data, nil
		case err != nil:
			return data, err
		case len(data) == cap(data) && len(data) <= smallMessage:
			data = append(make([]byte, 0, min(size, smallMessage)+1), data...)
		case len(data) == cap(data):
			room, expected := size, size
			if !known {
				if room = min(4*(len(data)-1), size); room <= mediumMessage {
					expected = min(mediumMessage, size)
				}
			}
			if !d.budget.queue(paid, d.budget.cost(expected), d.TransferTimeout/2) {
				return data, errBusy
			}
			data = append(make([]byte, 0, room+1), data...)
		}
	}
}
