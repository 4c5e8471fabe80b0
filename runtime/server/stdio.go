package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxLine bounds one message.
	maxLine = 16 << 20
	// headStart is how long a tool call may run alone. Calls that are sent together
	// take effect in order, yet a slow one does not hold up the rest.
	headStart = time.Second
)

// ServeStdio serves one client, a message a line. When the input ends it answers what
// it has received and returns nil; when ctx ends it cancels that work and returns nil.
func ServeStdio(ctx context.Context, server *Server, in io.Reader, out io.Writer) error {
	go func() {
		// The client is about to ask, and the encoder's first use of a type costs more than a whole list does.
		server.listed()
		_, _ = json.Marshal(&mcp.ListToolsResult{})
	}()
	server.mcp.AddReceivingMiddleware(discoverWithoutCommitting)
	session, err := server.mcp.Connect(context.WithoutCancel(ctx), newStdio(ctx, in, out), nil)
	if err != nil {
		return err
	}
	return session.Wait()
}

// Stdio returns the connection that [ServeStdio] uses, for whoever answers the messages in another way.
// Its Read gives [io.EOF] when ctx ends, or when the input has ended and every request is answered.
func Stdio(ctx context.Context, in io.Reader, out io.Writer) mcp.Connection {
	return newStdio(ctx, in, out)
}

func newStdio(ctx context.Context, in io.Reader, out io.Writer) *stdio {
	conn := &stdio{stop: ctx.Done(), incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), replies: newReplies(out)}
	go conn.readLines(bufio.NewReader(in))
	return conn
}

// discoverWithoutCommitting answers server/discover itself, because after its own answer
// the SDK refuses initialize, which a client sends if it has stopped waiting for that answer.
func discoverWithoutCommitting(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != "server/discover" {
			return next(ctx, method, request)
		}
		result := &mcp.DiscoverResult{SupportedVersions: mcp.SupportedProtocolVersions(), Capabilities: capabilities(), Instructions: instructions}
		result.CacheScope = "private"
		return result, nil
	}
}

// stdio is a transport and its one connection. Unlike the SDK's, it outlives a
// malformed line, and reports the end of input only once every request is answered.
type stdio struct {
	*replies
	stop      <-chan struct{}
	incoming  chan jsonrpc.Message
	closed    chan struct{}
	closeOnce sync.Once
	// lastCall is the tool call that was passed on last, and lastStart is when.
	lastCall  jsonrpc.ID
	lastStart time.Time
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) { return s, nil }

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	s.closeOnce.Do(func() { close(s.closed) })
	return nil
}

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-s.incoming:
		if ok {
			return message, nil
		}
	case <-s.stop:
	case <-s.closed:
	}
	return nil, io.EOF
}

func (s *stdio) readLines(in *bufio.Reader) {
	defer close(s.incoming)
	for {
		line, err := readLine(in)
		if errors.Is(err, bufio.ErrTooLong) {
			s.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may be at most %d MiB", maxLine>>20))
			continue
		}
		for _, message := range s.decode(line) {
			s.deliver(message)
		}
		if err != nil {
			s.await(s.allAnswered, nil)
			return
		}
	}
}

// readLine returns the next line, or skips it and returns [bufio.ErrTooLong].
func readLine(in *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > maxLine:
			return nil, bufio.ErrTooLong
		default:
			// PowerShell starts a pipe with a byte order mark.
			return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), err
		}
	}
}

// decode returns the messages on a line, and answers whatever is not one.
func (s *stdio) decode(line []byte) []jsonrpc.Message {
	if len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		s.refuse(nil, jsonrpc.CodeParseError, "the line is not valid JSON")
		return nil
	}
	parts := []json.RawMessage{line}
	var together *batch
	if list := []json.RawMessage(nil); line[0] == '[' && json.Unmarshal(line, &list) == nil && len(list) > 0 {
		parts, together = list, &batch{}
	}
	var messages []jsonrpc.Message
	for _, part := range parts {
		message, err := jsonrpc.DecodeMessage(part)
		switch {
		case err != nil:
			var sent struct{ ID json.RawMessage }
			_ = json.Unmarshal(part, &sent) // Without an id the refusal carries null.
			s.refuse(sent.ID, jsonrpc.CodeInvalidRequest, "not a JSON-RPC 2.0 message")
		case s.expect(message, together):
			messages = append(messages, message)
		default:
			s.refuse(nil, jsonrpc.CodeInvalidRequest, "a request with this id is still running")
		}
	}
	return messages
}

func (s *stdio) deliver(message jsonrpc.Message) {
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "tools/call" {
		if request.ID != s.lastCall {
			s.await(func() bool { return s.settled(s.lastCall) }, time.After(headStart-time.Since(s.lastStart)))
		}
		s.lastCall, s.lastStart = request.ID, time.Now()
	}
	select {
	case s.incoming <- message:
	case <-s.closed:
	}
}

// await returns once done holds, the deadline has passed or the connection is closed.
func (s *stdio) await(done func() bool, deadline <-chan time.Time) {
	for !done() {
		select {
		case <-s.wrote:
		case <-deadline:
			return
		case <-s.closed:
			return
		}
	}
}
