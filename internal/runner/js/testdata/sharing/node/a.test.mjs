import assert from 'node:assert'
import { describe, it, test } from 'node:test'
import { behaves } from './helper.mjs'

test('has what the script gives', () => {
  assert.equal(typeof gc, 'function')
})

describe('cart', () => {
  it('is flaky by itself', () => {
    assert.fail()
  })
  for (const kind of ['flaky', 'flaky too', 'sound']) {
    it(`holds ${kind}`, () => {
      assert.equal(kind, 'sound')
    })
    it(`calls back ${kind}`, (t, done) => {
      done(kind === 'sound' ? undefined : new Error(kind))
    })
  }
  describe('flaky till', () => {
    behaves('flaky')
  })
  describe('sound till', () => {
    behaves('sound')
  })
})

test('shop', async (t) => {
  await t.test('is flaky inside', () => {
    assert.fail()
  })
  await t.test('is flaky in short', () => assert.fail())
  await t.test('opens', () => {
    assert.ok(/a/.test('a'))
  })
})
