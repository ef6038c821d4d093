package triage

import "testing"

func TestASeedIsGivenToWhatDrewIt(t *testing.T) {
	for text, want := range map[string]string{
		"TestSort is flaky // It fails with seed 4242.":                                                     "",
		"TestSort is flaky // It fails when shuffled, with seed 4242.":                                      "",
		"TestSort is flaky // It fails with `-rapid.seed=4242`.":                                            "rapid",
		"TestSort is flaky // ```¶--- FAIL: TestSort (0.00s)¶    a_test.go:9: using seed 4242¶FAIL¶```":     "test",
		"UserTest.toJson is flaky // NonDex shows it. It fails with seed 4242.":                             "nondex",
		"The \"sorts any list\" test is flaky // fast-check found a case under jest, with seed 4242.":       "fast-check",
		"The \"sorts any list\" spec is flaky // It fails under rspec with seed 4242.":                      "",
		"SortTest.sorts is flaky // ```¶seed = 4242        | random seed to reproduce generated values¶```": "jqwik",
	} {
		r := Read(threadOf(text), Options{})
		if len(r.Tests) != 1 || len(r.Tests[0].Sightings[0].Seeds) != 1 || r.Tests[0].Sightings[0].Seeds[0].By != want {
			t.Errorf("%s: want a seed by %q, got %+v", text, want, r.Tests)
		}
	}
}
