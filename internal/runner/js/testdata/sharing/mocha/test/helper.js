const assert = require("node:assert");

exports.behaves = function (kind) {
	it("rings up", function () {
		assert.equal(kind, "sound");
	});
};
