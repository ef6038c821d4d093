require "minitest/autorun"

class BellTest < Minitest::Test
  def self.test_order
    :alpha
  end

  def test_hangs
    pass
  end

  def test_rings
    flunk "it is cracked"
  end

  def test_stops
    raise Interrupt if ENV["INTERRUPT"]
    pass
  end
end
