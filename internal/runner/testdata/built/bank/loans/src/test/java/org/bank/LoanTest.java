package org.bank;

import org.junit.Test;

public class LoanTest {
	@Test(timeout = 100)
	public void accrues() {
	}

	@org.junit.Ignore("flaky")
	@Test
	public void lapses() {
	}
}
