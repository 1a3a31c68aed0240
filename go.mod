module github.com/kenyon/kenyon

go 1.26.0
