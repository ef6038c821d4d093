module example.com/provoked/v2

go 1.22
