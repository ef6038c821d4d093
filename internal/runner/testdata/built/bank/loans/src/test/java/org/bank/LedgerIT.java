package org.bank;

import org.testng.annotations.Test;

public class LedgerIT {
	@Test
	public void balances() {
	}
}
