package shop

func (s *Shop) TestTill() {
	s.NotNil(s)
}

func (s *Shop) TestSells() {
	for _, fruit := range []string{"figs", "plums"} {
		s.Run(fruit, func() {
			s.NotEmpty(fruit)
		})
	}
}
