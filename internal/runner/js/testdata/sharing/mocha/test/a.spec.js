const assert = require("node:assert");
const {behaves} = require("./helper");

describe("cart", function () {
	before(function () {
		assert.ok(true);
	});

	["flaky", "flaky too ", "sound"].forEach(function (kind) {
		it("holds " + kind, function () {
			assert.equal(kind, "sound");
		});
	});

	describe("flaky till", function () {
		behaves("flaky");
	});

	describe("sound till", function () {
		behaves("sound");
	});
});
