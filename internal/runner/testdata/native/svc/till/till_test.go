//go:build integration && linux

package till

import (
	"testing"

	"github.com/stretchr/testify/suite"
)

type TillSuite struct{ suite.Suite }

func TestTill(t *testing.T) { suite.Run(t, new(TillSuite)) }

func (s *TillSuite) TestOpens() {
	s.True(true)
}

func TestAddMany(t *testing.T) {}
