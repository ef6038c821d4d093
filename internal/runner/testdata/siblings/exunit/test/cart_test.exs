defmodule CartTest do
  use ExUnit.Case

  for n <- 1..3 do
    size = n * 2
    @tag :quick
    test "takes #{size}" do
      assert unquote(size) > 0
    end
  end

  for shop <- ["fig", "plum"],
      title <- ["says \"hi\"", String.duplicate("long ", 16) <> "name"] do
    describe "in #{shop} #{String.length(title)}" do
      test title do
        assert true
      end
    end
  end
end
