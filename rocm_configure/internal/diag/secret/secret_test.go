package secret

import "testing"

func TestHideInURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://host/a.tar":                 "https://host/a.tar",
		"file:///home/me@site/a.tar":         "file:///home/me@site/a.tar",
		"https://me:word@host/a.tar":         "https://***@host/a.tar",
		"https://token@host/a.tar":           "https://***@host/a.tar",
		"https://me:1/w o@rd@host/a.tar":     "https://***@host/a.tar",
		"me:word@host/a.tar":                 "***@host/a.tar",
		"https://me@host/a.tar?sig=word":     "https://***@host/a.tar?***",
		"https://me:wo#rd@host/a.tar":        "https://***",
		"https://host/a.tar?me=a@b&sig=word": "https://***",
	} {
		if got := HideInURL(address); got != want || HideInURL(got) != want {
			t.Errorf("%s gave %s, want %s", address, got, want)
		}
	}
}

func TestHideInText(t *testing.T) {
	got := HideInText(`Is "https://token@host/a?sig=word" there? Run @rules_rocm//rocm:configure on /work/http:/me:word@host/key.`)
	if want := `Is "https://***@host/a?***" there? Run @rules_rocm//rocm:configure on /work/http:/***@host/key.`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
