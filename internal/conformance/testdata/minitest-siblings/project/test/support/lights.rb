# frozen_string_literal: true

module Lights
  def test_shines
    assert true
  end
end
