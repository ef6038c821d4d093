package grove

import (
	"testing"

	"github.com/onsi/ginkgo/v2"
)

func TestGrove(t *testing.T) {
	ginkgo.RunSpecs(t, "Grove")
}

var _ = ginkgo.Describe("Grove", func() {
	ginkgo.It("grows [Slow]", func() {
		ginkgo.By("waiting")
	})
	ginkgo.XIt("rests", func() {})
	ginkgo.DescribeTable("yields", func(int) {},
		ginkgo.Entry("in May", 5),
	)
})
