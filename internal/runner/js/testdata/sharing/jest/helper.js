exports.behaves = (kind) => {
  it('rings up', () => {
    expect(kind).toBe('sound');
  });
};
