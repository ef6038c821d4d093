# frozen_string_literal: true

RSpec.shared_examples 'a light' do
  it('shines') { expect(subject).to be_a String }

  it "is expected to say \"it's on\", and goes on for long enough to wrap" do
    expect(subject).not_to be_empty
  end

  it { is_expected.to be_frozen }
end
