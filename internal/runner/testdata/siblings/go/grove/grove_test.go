package grove

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
)

func TestGrove(t *testing.T) { RunSpecs(t, "Grove") }

func bearsFruit() {
	It("bears fruit", func() {
		By("waiting")
	})
}

var _ = Describe("Tree", func() {
	Context("fig", func() { bearsFruit() })
	Context("plum", func() { bearsFruit() })

	for age := range 3 {
		It(fmt.Sprintf("is %d years old [Slow]", age), func() {
			By("counting rings")
		})
	}

	DescribeTable("yields", func(baskets int) {
		By(fmt.Sprint(baskets))
	}, Entry(nil, 1), Entry(nil, 2), Entry(nil, 3))
})
