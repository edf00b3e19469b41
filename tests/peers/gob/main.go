// Reads and writes gortex's memories.gob.gz with Go's own encoding/gob.
//
//	gobpeer read|write known|later FILE
//
// "read" prints the store as JSON, and "write" takes JSON on standard input.
// "later" stands for a version that has fields which memtui does not know.
package main

import (
	"compress/gzip"
	"encoding/gob"
	"encoding/json"
	"errors"
	"log"
	"os"
	"time"
)

type MemoryEntry struct {
	ID                                    string
	Timestamp, UpdatedAt, LastAccessed    time.Time
	AccessCount                           uint64
	Body, Title, Kind, Source             string
	Confidence                            float32
	Importance                            int
	AuthorAgent                           string
	SymbolIDs, FilePaths, AutoLinks, Tags []string
	WorkspaceID, ProjectID, RepoPrefix    string
	Pinned                                bool
	SupersededBy                          string
}

type MemoryStore struct {
	Version, RepoPath string
	Entries           []MemoryEntry
}

type Origin struct {
	Commit string
	Lines  [2]int
	Parent *Origin
}

type LaterEntry struct {
	Votes                map[string]int
	Body, ID, Kind       string
	Origin               Origin
	Timestamp, UpdatedAt time.Time
	Digest               []byte
	Weights              []float64
	Pinned               bool
}

type LaterStore struct {
	Entries    []LaterEntry
	Generation int64
}

func read(path string, store any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	if err := gob.NewDecoder(unpacked).Decode(store); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(store)
}

func write(path string, store any) error {
	if err := json.NewDecoder(os.Stdin).Decode(store); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(file)
	return errors.Join(gob.NewEncoder(packed).Encode(store), packed.Close(), file.Close())
}

func main() {
	commands := map[string]func(string, any) error{"read": read, "write": write}
	stores := map[string]any{"known": &MemoryStore{}, "later": &LaterStore{}}
	if len(os.Args) != 4 || commands[os.Args[1]] == nil || stores[os.Args[2]] == nil {
		log.Fatal("usage: gobpeer read|write known|later FILE")
	}
	if err := commands[os.Args[1]](os.Args[3], stores[os.Args[2]]); err != nil {
		log.Fatal(err)
	}
}
