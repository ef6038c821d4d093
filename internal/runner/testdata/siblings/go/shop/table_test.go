package shop

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/m/checks"
)

func TestComputed(t *testing.T) {
	for _, day := range []time.Weekday{time.Monday, time.Friday, time.Sunday} {
		t.Run(day.String(), func(t *testing.T) {
			name := day.String()
			t.Log(name)
		})
	}
}

func TestNested(t *testing.T) {
	for _, size := range []string{"small", "a/b"} {
		t.Run(size, func(t *testing.T) {
			for n := range 2 {
				t.Run(fmt.Sprintf("n=%d", n), func(_ *testing.T) { _ = n })
			}
		})
	}
}

func TestTwins(t *testing.T) {
	for _, name := range []string{"same", "same", "", strings.Repeat("long ", 30)} {
		t.Run(name, func(*testing.T) {})
	}
}

func TestRows(t *testing.T) {
	rows := []struct {
		name string
		run  func(*testing.T)
	}{
		{"first", rings},
		{"second", rings},
		{"made", ringing("twice")},
	}
	for _, row := range rows {
		t.Run(row.name, row.run)
	}
}

func TestSpelt(t *testing.T) {
	for _, row := range []struct{ name, note string }{{name: "keyed"}, {note: "no name"}} {
		t.Run(row.name, func(t *testing.T) { t.Log(row.note) })
	}

	rows := []struct{ name string }{{"indexed"}, {"too"}}
	for i := range rows {
		t.Run(rows[i].name, rings)
	}

	for name := range map[string]int{"mapped": 1} {
		t.Run(name, rings)
	}
}

func TestHelped(t *testing.T) {
	inEachTill(t, func(t *testing.T) {
		t.Helper()
		t.Run("counts", rings)
		checks.All(t)
	})
}

func TestClock(t *testing.T) {
	t.Run(time.Now().Format("2006"), rings)
}

func FuzzPrice(f *testing.F) {
	f.Add(1)
	f.Add(2)
	f.Fuzz(func(_ *testing.T, price int) {
		_ = price
	})
}

func Example() {
	fmt.Println("open")
	// Output: open
}

func Example_trailing() {
	fmt.Println("open") // Unordered output: open
}

func Example_block() {
	fmt.Println("open")
	/* Output:
	open
	*/
}

func ExampleShop() {
	fmt.Println("shut")
}
