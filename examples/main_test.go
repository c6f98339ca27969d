package main

func Example() {
	main()
	// Output:
	// written.sql: same
	// edited.sql: in_place
	//   - WHERE CITY = 'New York'
	//   + WHERE CITY = 'New york'
}
