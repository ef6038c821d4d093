const { after, describe, it, test } = require("node:test");

function check(where) {
  if (process.env.OWN === where) throw new Error("the tower leans");
}

test("tower", async (t) => {
  await t.test("creaks", () => {
    throw new Error("it is loose");
  });
  check("beside");
});

test("stairs", async (t) => {
  await t.test("hold", () => {});
  check("apart");
});

describe("roof", () => {
  after(() => check("hook"));
  it("is dry", () => {});
});

for (let n = 0; n < 3; n++) {
  test(`step n${n}`, () => {
    check(n);
  });
}
