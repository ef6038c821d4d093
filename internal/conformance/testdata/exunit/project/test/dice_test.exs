defmodule DiceTest do
  use ExUnit.Case

  describe "a die" do
    test "rolls high" do
      assert :rand.uniform() > 0.5, "rolled low"
    end

    test "rolls high or low" do
      assert true
    end
  end
end
