describe("cart", () => {
    for (const kind of ["flaky", "flaky too", "sound"]) {
        it(`holds ${kind}`, () => {
            expect(kind).toBe("sound");
        });
    }
});
