package store

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestDamageIsAMiss(t *testing.T) {
	s := New(t.TempDir(), Limit)
	key := KeyOf("a", "b")
	s.Put(key, []byte("content"))
	if data, _ := s.Get(key); string(data) != "content" {
		t.Fatalf("got %q", data)
	}
	whole := testenv.Read(t, filepath.Join(s.dir, key.String()))
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			testenv.Write(t, s.dir, key.String(), damaged)
			if data, found := s.Get(key); found {
				t.Fatalf("damage at byte %d gives %q", i, data)
			}
		}
	}
	other := KeyOf("ab")
	testenv.Write(t, s.dir, other.String(), whole)
	if _, found := s.Get(other); found {
		t.Error("an entry is found under another's key")
	}
}

func TestEvictionKeepsTheLimitAndWhatIsUsed(t *testing.T) {
	const limit = 20 * blockSize
	s := New(t.TempDir(), limit)
	foreign := testenv.Write(t, s.dir, "notes.txt", "")
	longAgo := time.Now().Add(-time.Hour)
	for i := range 100 {
		key := KeyOf(strconv.Itoa(i))
		s.Put(key, []byte(rand.Text()))
		written := longAgo.Add(time.Duration(i) * time.Second)
		if err := os.Chtimes(filepath.Join(s.dir, key.String()), longAgo, written); err != nil {
			t.Fatal(err)
		}
		if _, found := s.Get(KeyOf("0")); !found {
			t.Fatalf("entry %d evicted the one in use", i)
		}
		if entries := len(testenv.Must(os.ReadDir(s.dir))) - 1; entries*blockSize > limit {
			t.Fatalf("there are %d entries", entries)
		}
	}
	if _, found := s.Get(KeyOf("90")); !found {
		t.Error("a recent entry is gone")
	}
	if _, err := os.Stat(foreign); err != nil {
		t.Error(err)
	}
}
