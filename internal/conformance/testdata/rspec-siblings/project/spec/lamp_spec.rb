# frozen_string_literal: true

require_relative 'support/lights'

RSpec.describe 'Lamp' do
  subject(:lamp) { 'lamp' }

  let(:log) { [] }

  before { log << 1 }
  after { log.fetch(0) }

  it_behaves_like 'a light'

  it { is_expected.to start_with 'l' }
  it { is_expected.to end_with 'p' }

  it 'has a title that leaves room for one more letter, but for no more' do
    expect(lamp).to include 'a'
  end

  it 'has a title that goes right up to the edge, and leaves no room at all.' do
    expect(lamp).to include 'm'
  end

  it('dims') { expect(lamp).to include 'p' }

  %w[red green].each do |colour|
    it("shows #{colour}") { expect(colour).to include 'r' }
  end

  context 'when old' do
    include_examples 'a light'
  end
end
