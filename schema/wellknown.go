package schema

import (
	"maps"
	"sync"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

var (
	protobufScalars = map[string]*catalog.Type{
		"bool": catalog.Boolean, "string": catalog.String, "bytes": catalog.Bytes,
		"float": catalog.Double, "double": catalog.Double,
		"int32": catalog.Integer, "sint32": catalog.Integer, "sfixed32": catalog.Integer,
		"uint32": catalog.BigInt, "fixed32": catalog.BigInt, "int64": catalog.BigInt, "sint64": catalog.BigInt,
		"uint64": catalog.BigInt, "fixed64": catalog.BigInt, "sfixed64": catalog.BigInt,
	}
	// protobufWrappers gives the scalar in each wrapper message.
	protobufWrappers = map[string]string{
		"google.protobuf.BoolValue": "bool", "google.protobuf.StringValue": "string",
		"google.protobuf.BytesValue": "bytes", "google.protobuf.FloatValue": "float",
		"google.protobuf.DoubleValue": "double", "google.protobuf.Int32Value": "int32",
		"google.protobuf.UInt32Value": "uint32", "google.protobuf.Int64Value": "int64",
		"google.protobuf.UInt64Value": "uint64",
	}
	protobufTimes = map[string]*catalog.Type{
		"google.protobuf.Timestamp": catalog.Timestamp, "google.type.Date": catalog.Date,
		"google.type.TimeOfDay": catalog.Time,
	}
)

const protobufDecimal = "confluent.type.Decimal"

// wellKnown declares the types that the registry has without a reference, as far
// as their columns need.
var wellKnown = sync.OnceValue(func() map[string]*symbol {
	symbols := map[string]*symbol{protobufDecimal: {name: protobufDecimal}}
	for name := range protobufWrappers {
		symbols[name] = &symbol{name: name}
	}
	for name := range protobufTimes {
		symbols[name] = &symbol{name: name}
	}
	for _, text := range [...]string{`package google.protobuf;
		message Any { string type_url = 1; bytes value = 2; }
		message Duration { int64 seconds = 1; int32 nanos = 2; }
		message Empty {}
		message FieldMask { repeated string paths = 1; }
		message SourceContext { string file_name = 1; }
		message Struct { map<string, Value> fields = 1; }
		message Value { Struct struct_value = 5; }
		message ListValue { repeated Value values = 1; }
		enum NullValue {}`, `package google.type;
		message Color { float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4; }
		message DateTime { int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5;
			int32 seconds = 6; int32 nanos = 7;
			oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; } }
		message TimeZone { string id = 1; string version = 2; }
		message Decimal { string value = 1; }
		message Expr { string expression = 1; string title = 2; string description = 3; string location = 4; }
		message Fraction { int64 numerator = 1; int64 denominator = 2; }
		message Interval { google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2; }
		message LatLng { double latitude = 1; double longitude = 2; }
		message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }
		message PhoneNumber { message ShortCode { string region_code = 1; string number = 2; }
			oneof kind { string e164_number = 1; ShortCode short_code = 2; } string extension = 3; }
		message PostalAddress { int32 revision = 1; string region_code = 2; string language_code = 3;
			string postal_code = 4; string sorting_code = 5; string administrative_area = 6; string locality = 7;
			string sublocality = 8; repeated string address_lines = 9; repeated string recipients = 10;
			string organization = 11; }
		message Quaternion { double x = 1; double y = 2; double z = 3; double w = 4; }
		enum CalendarPeriod {} enum DayOfWeek {} enum Month {}`,
	} {
		d, err := parse("", "", property.Protobuf, text)
		must(err)
		maps.Copy(symbols, d.symbols)
	}
	return symbols
})
