package orchard

import . "github.com/onsi/ginkgo/v2"

var trees int

var _ = Describe("Planter", func() {
	It("starts bare (0+0) and plants", func() {
		trees++
	})
})

var _ = Describe("Grove", func() {
	When("nobody came", func() {
		It("starts bare (0+0)", Label("quick"), func() {
			if trees != 0 {
				Fail("a tree was left behind")
			}
		})
	})
})
