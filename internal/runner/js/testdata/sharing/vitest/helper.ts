import { expect, test } from 'vitest'

const tillTest = test.extend({ till: 1 })

export function behaves(kind: string): void {
  tillTest('opens', ({ till }) => {
    expect([kind, till]).toEqual(['sound', 1])
  })
  test('closes', () => {
    expect(kind).toBe('sound')
  })
}
