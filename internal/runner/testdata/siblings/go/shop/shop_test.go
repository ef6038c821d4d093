package shop

import (
	"testing"

	"github.com/stretchr/testify/suite"
)

type Shop struct{ suite.Suite }

type Kiosk struct{ Shop }

func TestShop(t *testing.T) { suite.Run(t, new(Shop)) }

func TestShopAgain(t *testing.T) { suite.Run(t, &Shop{}) }

func TestKiosk(t *testing.T) { suite.Run(t, &Kiosk{}) }

func (k *Kiosk) TestSells() {
	k.NotNil(k)
}
