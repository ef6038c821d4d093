import assert from 'node:assert'
import { it } from 'node:test'

export function behaves(kind) {
  it('rings up', () => {
    assert.equal(kind, 'sound')
  })
}
