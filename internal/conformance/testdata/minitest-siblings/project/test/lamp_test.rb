# frozen_string_literal: true

require "minitest/autorun"
require_relative "support/lights"

class LampTest < Minitest::Test
  include Lights

  def test_glows
    assert true
  end
end

module Garden
  class LampTest < ::LampTest
    %w[rain snow].each do |weather|
      define_method("test_stands_#{weather}") { assert weather }
    end
  end
end

describe "Torch" do
  %w[red green].each do |colour|
    it "shows #{colour}" do
      assert colour
    end
    it("blinks") { assert colour }
  end

  it("dims") { assert true }

  it "doesn't burn" do
    assert true
  end
end
