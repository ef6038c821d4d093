package orchard

import . "github.com/onsi/ginkgo/v2"

var _ = Describe("Bell", func() {
	It("hangs", func() {})
	It("rings", func() { Fail("it is cracked") })
	It("stops", func() {})
})
