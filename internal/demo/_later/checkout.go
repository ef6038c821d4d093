package shop

import (
	"math/rand"
	"time"
)

// Tax is the sales tax on some prices.
func Tax(prices []float64) float64 {
	var tax float32
	for _, price := range prices {
		tax += float32(price) * 0.08
	}
	return float64(tax)
}

// Charge asks a bank, which is slow one time in eight.
func Charge() <-chan bool {
	approved := make(chan bool, 1)
	if rand.Intn(8) == 0 {
		time.AfterFunc(time.Second, func() { approved <- true })
	} else {
		approved <- true
	}
	return approved
}
