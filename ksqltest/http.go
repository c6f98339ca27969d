package ksqltest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// Where the other two services are, on the same port.
const (
	registryPath = "/registry"
	connectPath  = "/connect"
)

func (s *Server) routes() http.Handler {
	w, mux := s.world, http.NewServeMux()
	mux.Handle("POST /ksql", s.endpoint(w.post))
	mux.Handle("POST /query", s.endpoint(whole(w.pull)))
	mux.Handle("GET /info", s.endpoint(whole(func(out http.ResponseWriter, _ *http.Request, _ *session) {
		reply(out, infoReply{wireInfo(w.info())}, nil)
	})))
	services := map[string]http.Handler{registryPath: w.registry.routes, connectPath: w.connectRoutes()}
	for path, service := range services {
		mux.Handle(path+"/", s.endpoint(whole(func(out http.ResponseWriter, in *http.Request, _ *session) {
			http.StripPrefix(path, service).ServeHTTP(out, in)
		})))
	}
	return mux
}

type handler func(http.ResponseWriter, *http.Request, *session)

// whole is for a request that has no parts, so that FailPartWay fails all of it.
func whole(answer handler) handler {
	return func(out http.ResponseWriter, request *http.Request, in *session) {
		if in.fault.kind() == FailPartWay {
			reply(out, "", injectedFailure())
		} else {
			answer(out, request, in)
		}
	}
}

// endpoint records a request, and answers it with the fault that the hook picks.
func (s *Server) endpoint(answer handler) http.HandlerFunc {
	return func(out http.ResponseWriter, request *http.Request) {
		in := &session{pause: func() bool {
			s.serving.Unlock()
			defer s.resume()
			return s.pause() && request.Context().Err() == nil
		}}
		// A slow client must not hold the locks, so the body is read first.
		body, err := io.ReadAll(http.MaxBytesReader(out, request.Body, syntax.MaxInputSize))
		if err == nil && (request.URL.Path == "/ksql" || request.URL.Path == "/query") {
			err = json.Unmarshal(body, &in.requestBody)
		}
		if err != nil {
			reply(out, "", badRequest("Invalid JSON in request: %v", err))
			return
		}
		request.Body = io.NopCloser(bytes.NewReader(body))

		s.serving.Lock()
		defer s.serving.Unlock()
		in.fault = s.receive(Request{request.Method, request.URL.Path, in.KSQL, texts(in.Properties)})
		s.mu.Lock()
		defer s.mu.Unlock()
		switch in.fault.kind() {
		case FailBefore:
			reply(out, "", injectedFailure())
		case LoseReply:
			answer(httptest.NewRecorder(), request, in)
			panic(http.ErrAbortHandler) // net/http's way to close the connection
		default:
			answer(out, request, in)
		}
	}
}

func (s *Server) receive(request Request) Fault {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	hook := s.hook
	s.mu.Unlock()
	if hook == nil {
		return NoFault
	}
	return hook(request)
}

// pause lets go of mu for a moment, and reports whether the server is still open.
func (s *Server) pause() bool {
	s.mu.Unlock()
	defer s.mu.Lock()
	time.Sleep(2 * time.Millisecond)
	return s.open.Err() == nil
}

// resume takes serving back. The caller holds mu, which must be taken second.
func (s *Server) resume() {
	s.mu.Unlock()
	s.serving.Lock()
	s.mu.Lock()
}

// reply ignores a failed write, which means that the client has gone.
func reply[T any](out http.ResponseWriter, result T, refused *refusal) {
	out.Header().Set("Content-Type", "application/json")
	if refused == nil {
		_ = json.NewEncoder(out).Encode(result)
		return
	}
	out.WriteHeader(refused.status())
	_ = json.NewEncoder(out).Encode(refused)
}

// answering makes a handler of a function that returns its reply.
func answering[T any](answer func(*http.Request) (T, *refusal)) http.HandlerFunc {
	return func(out http.ResponseWriter, request *http.Request) {
		result, refused := answer(request)
		reply(out, result, refused)
	}
}

func decode[T any](request *http.Request) (body T, refused *refusal) {
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		return body, serviceError(http.StatusBadRequest, "Invalid JSON in request: %v", err)
	}
	return body, nil
}

// scalar is a JSON string, number or boolean as text.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

func texts(scalars map[string]scalar) map[string]string {
	if len(scalars) == 0 {
		return nil
	}
	plain := make(map[string]string, len(scalars))
	for key, value := range scalars {
		plain[key] = string(value)
	}
	return plain
}
