import { expect, test } from '@jest/globals';

test.each(['flaky', 'sound'])('is %s in TypeScript', (kind) => {
  expect(kind).toBe('sound');
});
