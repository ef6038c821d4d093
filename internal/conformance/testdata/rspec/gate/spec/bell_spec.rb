RSpec.describe "Bell" do
  it "hangs" do
  end

  it "rings" do
    raise "it is cracked"
  end

  it "stops" do
  end
end
