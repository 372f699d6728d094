package value

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"
)

var (
	errNoSuchZone = errors.New("the time zone is unknown or ambiguous; write one such as +09:00 or Asia/Tokyo")

	// zoneID is a name from the tz database at the end of a time, perhaps in brackets.
	zoneID = regexp.MustCompile(` ?[(\[]?([A-Z][A-Za-z]+(?:/[A-Za-z][\w+-]*){1,2})[)\]]?$`)
	// A name after an offset only repeats it, as in +0900 JST.
	zoneOffset = regexp.MustCompile(`^(?:utc|gmt)? ?([+-])(\d\d?)(?::?(\d\d))?(?: [a-z]{3,5}| ?\([^()]*\))?$`)

	// zoneHours leaves out the names that several zones share, such as CST, IST and BST.
	zoneHours = map[string]int{
		"z": 0, "utc": 0, "gmt": 0, "jst": 9, "日本時間": 9, "日本標準時": 9, "japan": 9, "japan standard time": 9,
		"tokyo standard time": 9, "kst": 9, "sgt": 8, "hkt": 8, "cet": 1, "cest": 2, "aest": 10, "aedt": 11,
		"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
	}

	// loadedZones keeps each zone that was found, since loading one reads a file.
	loadedZones sync.Map
)

// cutZoneID removes a zone such as Asia/Tokyo from the end of text, and returns it in place of usual.
func cutZoneID(text string, usual *time.Location) (rest string, zone *time.Location, err error) {
	var parts []string
	if strings.Contains(text, "/") {
		parts = zoneID.FindStringSubmatch(text)
	}
	if parts == nil {
		return text, usual, nil
	}
	rest = strings.TrimSuffix(text, parts[0])
	if loaded, found := loadedZones.Load(parts[1]); found {
		return rest, loaded.(*time.Location), nil
	}
	if zone, err = time.LoadLocation(parts[1]); err != nil {
		return "", nil, errNoSuchZone
	}
	loadedZones.Store(strings.Clone(parts[1]), zone)
	return rest, zone, nil
}

// parseZone reads the folded text that follows a time of day.
func parseZone(text string, usual *time.Location) (*time.Location, error) {
	if text == "" {
		return usual, nil
	}
	if hours, found := zoneHours[strings.Trim(text, "()")]; found {
		return time.FixedZone("", hours*3600), nil
	}
	parts := zoneOffset.FindStringSubmatch(text)
	if parts == nil || digits(parts[2]) > 23 || digits(parts[3]) > 59 {
		return nil, errNoSuchZone
	}
	return time.FixedZone("", digits(parts[1]+"1")*(digits(parts[2])*3600+digits(parts[3])*60)), nil
}
