package backend

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

func (s Services) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.accepts(r.Header.Get("Authorization")) {
			http.Error(w, "the token is wrong", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

type parcel struct {
	ID      string `json:"id"`
	Address string `json:"address"`
	Speed   string `json:"speed"`
	Status  string `json:"status"`
}

type shipping struct {
	mu      sync.Mutex
	parcels map[string]parcel
}

// newShipping returns the API that openapi.yaml describes.
func newShipping() http.Handler {
	s := &shipping{parcels: map[string]parcel{"P-1": {"P-1", "4 Mill Lane, Leeds", "express", "out for delivery"}}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /parcels", s.send)
	mux.HandleFunc("GET /parcels/{id}", s.track)
	return mux
}

func (s *shipping) send(w http.ResponseWriter, r *http.Request) {
	var p parcel
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4096)).Decode(&p); err != nil || p.Address == "" {
		http.Error(w, "send a parcel with an address, in at most 4 KiB of JSON", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	p.ID, p.Speed, p.Status = fmt.Sprint("P-", len(s.parcels)+1), cmp.Or(p.Speed, "standard"), "booked"
	s.parcels[p.ID] = p
	s.mu.Unlock()
	reply(w, http.StatusCreated, p)
}

func (s *shipping) track(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	p, ok := s.parcels[r.PathValue("id")]
	s.mu.Unlock()
	if !ok {
		http.Error(w, "there is no such parcel", http.StatusNotFound)
		return
	}
	reply(w, http.StatusOK, p)
}

func reply(w http.ResponseWriter, status int, p parcel) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(p) // it fails only if the caller has gone
}
