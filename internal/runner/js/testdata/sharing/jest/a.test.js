const { behaves } = require('./helper');

const itOnLinux = it;

test('has what the script gives', () => {
  expect([typeof gc, new Date(0).getHours()]).toEqual(['function', 9]);
});

describe('cart', () => {
  it('is flaky by itself', () => {
    expect(1).toBe(2);
  });
  test.each([
    ['flaky', 1],
    ['flaky', 2],
    ['sound', 3],
  ])('holds %s item %i', (kind) => {
    expect(kind).toBe('sound');
  });
  test.concurrent.each`
    kind
    ${'flaky'}
    ${'sound'}
  `('pays $kind', async ({ kind }) => {
    expect(kind).toBe('sound');
  });
  test.failing('is flaky in failing', () => {
    expect(1).toBe(1);
  });
  itOnLinux('is flaky in a wrapper', () => {
    throw new Error('no');
  });
  (process.env.NONE ? it.skip : it)('is flaky by choice', () => {
    throw new Error('no');
  });
  for (const kind of [
    'flaky, "it\'s" \\ in a title that is far too long to fit on one line of code ',
    'sound',
  ]) {
    it(`loops ${kind}`, () => {
      expect(kind).toBe('sound');
    });
  }
});

describe.each(['flaky', 'sound'])('%s shop', (kind) => {
  it('opens', () => {
    expect(kind).toBe('sound');
  });
  describe('till', () => {
    behaves(kind);
  });
});
