defmodule BellTest do
  use ExUnit.Case

  test "hangs" do
    assert true
  end

  test "rings" do
    flunk("it is cracked")
  end

  test "stops" do
    assert true
  end
end
