import { describe, expect, it } from 'vitest'

describe('when n > 0', () => {
  it.each(['flaky', 'flaky too', 'sound'])('holds %s', kind => {
    expect(kind).toBe('sound')
  })
  it.for(['flaky', 'sound'])('takes %s', kind => {
    expect(kind).toBe('sound')
  })
  it.skipIf(process.env.NONE)('is flaky under a condition', () => {
    expect(1).toBe(2)
  })
  it.fails('is flaky in failing', () => {
    expect(1).toBe(1)
  })
  for (const [kind, more] of [['flaky', ''], ['sound']]) {
    it(`pads ${kind} ${more ?? 'not'}`, () => {
      expect(kind).toBe('sound')
    })
  }
  describe('flaky rows', () => {
    it.each(['a\tb', ''])('%s', kind => {
      expect(kind).toBe('sound')
    })
  })
  function behaves(kind: string) {
    it.concurrent('rings up', () => {
      expect(kind).toBe('sound')
    })
  }
  describe('flaky till', () => {
    behaves('flaky')
  })
  describe('sound till', () => {
    behaves('sound')
  })
})
