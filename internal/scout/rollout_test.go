package scout

import (
	"fmt"
	"testing"
)

func TestASmallerShareLiesInsideALargerOne(t *testing.T) {
	const addresses = 20_000
	tenth := 0
	for i := range addresses {
		address := fmt.Sprintf("c%d@mail.example", i)
		lostOnGrowth := Share(1000).Holds(address) && !Share(2000).Holds(address)
		if Share(0).Holds(address) || !Everyone.Holds(address) || lostOnGrowth {
			t.Fatalf("the shares do not nest at %s", address)
		}
		if Share(1000).Holds(address) {
			tenth++
		}
	}
	if tenth < addresses*9/100 || tenth > addresses*11/100 {
		t.Errorf("10%% holds %d of %d", tenth, addresses)
	}
}

func TestParseShare(t *testing.T) {
	for text, want := range map[string]Share{
		"10": 1000, "10%": 1000, "１０％": 1000, "0.29": 29, "0": 0, "100%": Everyone,
	} {
		if got, err := ParseShare(text); got != want || err != nil {
			t.Errorf("%q is %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-1", "101", "NaN", "0.001", "cohort.csv"} {
		if _, err := ParseShare(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestAnAllowlistMatchesWholeAddressesAndDomains(t *testing.T) {
	list, err := ParseAllowlist([]string{"Staff.example", "*@lab.example", "Taro@Mail.example"})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{
		"a@staff.example": true, "a@lab.example": true, "taro@mail.example": true,
		"a@notstaff.example": false, "a@sub.staff.example": false, "xtaro@mail.example": false,
	} {
		if list.Allows(address) != want {
			t.Errorf("%s is allowed: %v", address, !want)
		}
	}
	for _, entries := range [][]string{nil, {""}, {"@"}, {"a@b@c.example"}} {
		if _, err := ParseAllowlist(entries); err == nil {
			t.Errorf("%q was accepted", entries)
		}
	}
}
