package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/redact"
)

// stamp is a time as the tables hold it: milliseconds, with 0 for never.
func stamp(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func unstamp(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// hashID derives an id from what it names, so that it is the same in every database.
func hashID(parts ...string) int64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// asJSON is a column that holds its value as JSON. Secrets are masked on the way in, and
// again on the way out, for what was stored before the rules knew them.
type asJSON struct{ value any }

func (j asJSON) Scan(src any) error {
	switch text := src.(type) {
	case string:
		return json.Unmarshal(redact.JSON([]byte(text)), j.value)
	case []byte:
		return json.Unmarshal(redact.JSON(text), j.value)
	default:
		return fmt.Errorf("a JSON column holds %T", src)
	}
}

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(redact.JSON(text)), err
}

// asRedacted is a column of untrusted text, which is masked on the way out as asJSON is.
type asRedacted struct{ text *string }

func (r asRedacted) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a text column holds %T", src)
	}
	*r.text = redact.Text(text)
	return nil
}

// redacted is untrusted text as it is stored.
func redacted(text string) string { return redact.Text(storable(text)) }

// asTime is a column that holds a stamp.
type asTime struct{ time *time.Time }

func (t asTime) Scan(src any) error {
	ms, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time column holds %T", src)
	}
	*t.time = unstamp(ms)
	return nil
}

// asInt is a number that is scanned without going through text, as database/sql would.
type asInt struct{ value *int64 }

func (n asInt) Scan(src any) error {
	value, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a number column holds %T", src)
	}
	*n.value = value
	return nil
}

// storable drops what Postgres refuses in text: NULs, and bytes that are not UTF-8.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

// indexable is storable for a column in an index, where Postgres allows a row about 2,700 bytes.
func indexable(text string) string {
	const longest = 2000
	return storable(text[:min(len(text), longest)])
}
