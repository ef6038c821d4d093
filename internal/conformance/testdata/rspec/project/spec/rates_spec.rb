RATES = { nok: 11 }

RSpec.describe Hash, "#fetch" do
  it "finds a rate (1+1)" do
    expect(RATES).not_to be_empty, "the table is empty"
  end

  it "finds a rate (1+1) no more after a reset" do
    RATES.clear
  end
end
