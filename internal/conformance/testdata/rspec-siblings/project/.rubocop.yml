require: rubocop-rspec
AllCops:
  NewCops: enable
  SuggestExtensions: false
Layout/LineLength:
  Max: 80
RSpec/DescribeClass:
  Enabled: false
