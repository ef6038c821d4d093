package orchard

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
)

func TestOrchard(t *testing.T) {
	RunSpecs(t, "Orchard Suite")
}
