require "test_helper"

class RatesTest < Minitest::Test
  RATES = { nok: 11 }

  def test_lookup
    refute_empty RATES, "the table is empty"
  end

  def test_lookup_after_reset
    RATES.clear
  end
end
