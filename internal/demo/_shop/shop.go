// Package shop prints prices and receipts.
package shop

import "fmt"

// Price writes an amount of cents as dollars.
func Price(cents int) string {
	return fmt.Sprintf("%d.%d", cents/100, cents%100)
}

// Receipt has a line for each item in a cart.
func Receipt(cart map[string]int) []string {
	var lines []string
	for item, cents := range cart {
		lines = append(lines, item+" "+Price(cents))
	}
	return lines
}
