defmodule Dice.MixProject do
  use Mix.Project

  def project, do: [app: :dice, version: "0.1.0"]
end
