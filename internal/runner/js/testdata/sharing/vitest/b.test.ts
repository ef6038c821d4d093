import { describe } from 'vitest'
import { behaves } from './helper'

describe.each(['flaky', 'sound'])('%s shop', kind => {
  behaves(kind)
})
