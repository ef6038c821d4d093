package junit

import (
	"encoding/xml"
	"maps"
	"math"
	"strconv"
	"strings"
)

type attributes []xml.Attr

func (a attributes) get(name string) string {
	for _, attr := range a {
		if strings.EqualFold(attr.Name.Local, name) {
			return strings.Trim(attr.Value, " \t\n")
		}
	}
	return ""
}

// has is true if an attribute has that value, or any where it is "".
func (a attributes) has(name, value string) bool {
	got := a.get(name)
	return got != "" && (value == "" || got == value)
}

// number is 0 for an attribute that is absent, malformed or negative.
func (a attributes) number(name string) int {
	n, _ := strconv.ParseInt(a.get(name), 10, 30) // One too great is clamped, so that sums cannot overflow.
	return max(0, int(n))
}

// order lists the names as they were written.
func (a attributes) order() string {
	names := make([]string, len(a))
	for i, attr := range a {
		names[i] = attr.Name.Local
	}
	return strings.Join(names, " ")
}

func (a attributes) size() (bytes int) {
	for _, attr := range a {
		bytes += len(attr.Name.Local) + len(attr.Value)
	}
	return bytes
}

// addTo returns properties and the attributes that have no field of their own.
func (a attributes) addTo(properties map[string]string) map[string]string {
	copied := false
	for _, attr := range a[:min(len(a), maxProperties)] {
		if name := attr.Name.Local; name != "name" && name != "classname" && name != "time" {
			if !copied {
				properties, copied = with(properties), true
			}
			properties["@"+name] = attr.Value
		}
	}
	return properties
}

// with returns a copy to add to, since cases share their suite's map.
func with(properties map[string]string) map[string]string {
	if properties == nil {
		return map[string]string{}
	}
	return maps.Clone(properties)
}

// seconds reads "1.5", "1,5", "2,503.1" and "1.7e-05". Anything else, or less than nothing, is 0.
func seconds(text string) float64 {
	comma := "."
	if strings.Contains(text, ".") {
		comma = ""
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSuffix(text, "s"), ",", comma), 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}
